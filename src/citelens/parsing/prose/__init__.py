"""What the PDF and text readers share: repairs, numbering, reference lists and markers."""
