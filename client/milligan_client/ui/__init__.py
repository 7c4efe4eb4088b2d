"""The Textual client. Pages draw themselves on a `Canvas`, in the colours of a `Look`."""
