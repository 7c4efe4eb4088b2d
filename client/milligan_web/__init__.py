"""The browser client: static files, under `static/`, that the server hands out."""
