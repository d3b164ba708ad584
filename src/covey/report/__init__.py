"""From a result to what people read: page, figures, workbook and sentences."""
