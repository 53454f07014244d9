"""One module for each prompt. Users' text reaches a model only inside a JSON document."""
