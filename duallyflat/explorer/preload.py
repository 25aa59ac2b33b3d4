"""Importing this loads the libraries and fonts, so that a worker forked afterwards answers at once."""

from duallyflat.diagrams.core.catalog import entries
from duallyflat.explorer.answers import answer
from duallyflat.explorer.queries import read_query

answer("picture", read_query(b'{"topic": "%s"}' % next(iter(entries())).encode()))
