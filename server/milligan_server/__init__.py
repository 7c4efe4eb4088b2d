"""The Milligan server. Its commands and wire protocol are public; these modules are not."""
