"""Tables, clocks and faults.

There is no socket, file or clock here: answers and the time go in, and decisions and finished
tables come out. So every race can be tested with plain calls.
"""
