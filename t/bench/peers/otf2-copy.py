"""otf2-copy.py ANCHOR DIR: copies an archive the way python3-otf2's users do."""
import sys

import otf2


def copy(anchor: str, directory: str) -> None:
    with otf2.reader.open(anchor) as source:
        with otf2.writer.open(directory, definitions=source.definitions) as target:
            for location, event in source.events:
                target.event_writer_from_location(location).write(event)


copy(sys.argv[1], sys.argv[2])
