# Laid over SearXNG's defaults. Its secret key is made at each start, in compose.yaml.
use_default_settings: true

general:
  enable_metrics: false

search:
  formats: [html, json] # Without json, Penny's queries get 403.

server:
  limiter: false # It would allow a program four queries an hour.
  public_instance: false
