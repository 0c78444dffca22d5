"""lnt-profile.py top FILE | upgrade FILE OUT: does the job with LNT's own classes."""
import sys

from lnt.testing.profile.profile import Profile


def top(path: str) -> None:
    functions = Profile.fromFile(path).getFunctions()
    shares = {name: max(info["counters"].values(), default=0) for name, info in functions.items()}
    for name in sorted(shares, key=shares.__getitem__, reverse=True)[:20]:
        print(shares[name], name)


def upgrade(path: str, out: str) -> None:
    Profile.fromFile(path).upgrade().save(out)


{"top": top, "upgrade": upgrade}[sys.argv[1]](*sys.argv[2:])
