"""Runs mongod until its last user has gone, however that user ended.

A script of its own that imports nothing of ours, so that it starts in milliseconds.
Arguments: the users' lock file, the descriptor of the server's lock, then mongod's command.
"""

import fcntl
import os
import subprocess
import sys
import threading


def keep(users_lock: str, server_lock: int, command: list[str]) -> int:
    users = os.open(users_lock, os.O_RDWR)
    server = subprocess.Popen(command, pass_fds=[server_lock])

    def stop_when_unused() -> None:
        # Held until this process ends, so a new user waits for the shutdown to finish.
        fcntl.flock(users, fcntl.LOCK_EX)
        server.terminate()

    threading.Thread(target=stop_when_unused, daemon=True).start()
    status = server.wait()
    os.close(server_lock)
    return status


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
