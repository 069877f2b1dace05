"""Serves the dashboard. It takes the options of `streamlit run`."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    command = [
        sys.executable,
        "-P",
        "-m",
        "streamlit",
        "run",
        str(Path(__file__).with_name("app.py")),
    ]
    # Without an address, Streamlit listens on all and asks the internet for this machine's.
    command += ["--server.address", "127.0.0.1", "--server.port", "3000"]
    command += ["--server.headless", "true", "--server.fileWatcherType", "none"]
    os.execv(sys.executable, [*command, "--browser.gatherUsageStats", "false", *sys.argv[1:]])
