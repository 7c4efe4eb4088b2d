"""A server with the one bug that must never be: it acknowledges a move before storing it.

It is here to show that the chaos run would catch that.
"""

from milligan_server.app.cli.main import main
from milligan_server.store.moves import MoveWriter

_submit = MoveWriter.submit


def _acknowledge_and_submit(writer, address, append, pending):
    pending.member.peer.send(pending.ack)
    if pending.board:
        pending.member.peer.send(pending.board)
        pending.board = None
    _submit(writer, address, append, pending)


if __name__ == "__main__":
    MoveWriter.submit = _acknowledge_and_submit
    main()
