"""Whether heldout has the process to itself, as the command does. A program that calls it is never forked."""

from threading import Event

OWN_PROCESS = Event()
