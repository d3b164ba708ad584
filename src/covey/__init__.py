"""Turn a spreadsheet, an order log or a sensor series into segments."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, because importing
# scikit-learn alone takes longer than a small job does.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
