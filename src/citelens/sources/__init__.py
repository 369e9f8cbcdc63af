"""Where papers come from: folders and the demo generator."""
