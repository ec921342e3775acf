"""Text that people read or write: quantities, reasons, spreadsheet cells and TOML files."""
