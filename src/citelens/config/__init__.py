"""The settings. Defaults are the published ones; presets say where they depart."""
