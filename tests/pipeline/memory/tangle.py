"""Notes out of order, with every kind of version and retraction."""

from tests.pipeline.archives import FIRST, SECOND, note

_ROWS = [
    note("10", day=2),
    note("9", day=2),
    note("9", day=2),
    note("amended", day=3, text=SECOND, version=2),
    note("amended", day=3, version=1),
    note("moved", day=4, version=1),
    note("moved", "bob", day=4, version=2),
    note("html", "bob", text="<p>{}</p><p>{}</p>".format(*FIRST.splitlines())),
    note("wrong", day=1, status="entered-in-error"),
    note("withdrawn", day=1),
    note("withdrawn", None, text=None, timestamp=None, status="retracted"),
]
TANGLE = [{"status": None, "version": None} | row for row in _ROWS]
