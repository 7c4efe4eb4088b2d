"""What every Milligan client and server agree on: cards, deals, notation and messages.

It holds no rules of play and does no I/O.
"""
