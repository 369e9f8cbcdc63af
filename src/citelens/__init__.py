"""Citation forecasts and facet similarity from the full text of scientific papers."""
