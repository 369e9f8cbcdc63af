"""Schemas that validate the user's config before any job starts.

`root.Config` is the whole config. The defaults are the settings of the two published studies that citelens
reproduces, and the presets in config/presets say where they depart from those.
"""
