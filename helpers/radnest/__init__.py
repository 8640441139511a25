"""From MRI scans, tumour outlines and a spreadsheet to a leakage-free prediction model."""

__version__ = "0.2.0"
