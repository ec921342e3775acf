"""The referee, with its tables, time limits and faults.

It uses no socket, file or system clock. Answers and the time go in, and decisions and finished
tables come out, so every race can be tested with plain calls.
"""
