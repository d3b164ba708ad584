"""The RFM job: from an order log or a ready table to customer tiers."""
