"""Operations that differ between systems. `posix.py` and `windows.py` each define these names."""

import sys

if sys.platform == "win32":
    from arena.system import windows as _here
else:
    from arena.system import posix as _here

DETACHED = _here.DETACHED
STOP_SIGNALS = _here.STOP_SIGNALS
CLOSED_STREAM_ERRORS = _here.CLOSED_STREAM_ERRORS
ProcessGroup = _here.ProcessGroup
kill_strays = _here.kill_strays
processor_seconds = _here.processor_seconds
start_with_socket = _here.start_with_socket
take_socket = _here.take_socket
describe_crash = _here.describe_crash
limit_this_process = _here.limit_this_process
hide_memory = _here.hide_memory
file_limits = _here.file_limits
raise_file_limit = _here.raise_file_limit
find_program = _here.find_program
program_to_run = _here.program_to_run
is_executable = _here.is_executable
quote = _here.quote
split_words = _here.split_words
allowed_name = _here.allowed_name
lock_file_for = _here.lock_file_for
user_id = _here.user_id
is_own = _here.is_own
move = _here.move
link_folder = _here.link_folder
