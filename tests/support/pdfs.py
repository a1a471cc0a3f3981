"""Small PDFs, written object by object."""

import zlib


def stream(content, entries=b""):
    """Compressed, unless `entries` name the filter that the content already has."""
    if b"/Filter" not in entries:
        content, entries = zlib.compress(content), entries + b"/Filter/FlateDecode"
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(content), content)


def drawn(*contents, entries=b"", size=b"144 72", extra=b"null", trailer=b"", last=b"null"):
    """A PDF with a page for each content. `extra` is object 3, and `last` follows the pages."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * index) for index in range(len(contents)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>"]
    objects += [b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(contents)), extra]
    for content in contents:
        place = b"/Parent 2 0 R/MediaBox[0 0 %s]/Contents %d 0 R" % (size, len(objects) + 2)
        objects += [b"<</Type/Page%s%s>>" % (place, entries), stream(content)]
    objects.append(last)
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, start=1))
    return b"%%PDF-1.7\n%strailer<</Root 1 0 R%s>>\n%%%%EOF" % (body, trailer)
