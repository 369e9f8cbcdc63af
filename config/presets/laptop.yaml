forecast:
  schedule: warm
