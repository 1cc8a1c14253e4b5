"""Every action of the page on a warm server: `python benchmarks/page.py [TABLE]...`.

The tables are course, weeks (a kept course), groups (with the caseload) and against (the commands).
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from re import search
from uuid import uuid4

import httpx
import inputs
from harness import best_time, measure_process, run_named, scratch_folder, show, show_growth
from playwright.sync_api import sync_playwright

COMMAND = Path(sys.executable).with_name("reducta")
COURSE, STUDENT = {"name": "art"}, {"id": "S2026000007"}

# In an order in which a user could take them: a request, and the files or the fields that it sends.
ONE_COURSE = {
    "Open the page": ["GET /"],
    "Gradebook to findings": ["POST /file/learn", "past.csv"],
    "Open the settings": ["GET /settings/learn"],
    "Change to DLA": ["POST /settings/learn", {"method": "dla"}],
    "Change the pass mark": ["POST /settings/learn", {"pass_mark": "55"}],
    "Join a log": ["POST /join/learn", "past-log.csv"],
    "Take it away": ["POST /unjoin/learn/0"],
    "Return to the findings": ["GET /screen/findings"],
    "Download their report": ["GET /download/learn/html"],
    "Download the course": ["GET /download/learn/course"],
    "Open that file": ["POST /file/load", "course"],
    "Add a class": ["POST /file/update", "older.csv"],
    "Undo": ["POST /terms"],
    "This term to the list": ["POST /file/predict", "now.csv"],
    "Download it as xlsx": ["GET /download/predict/xlsx"],
    "Download it as CSV, unnamed": ["GET /download/predict/csv?anonymous=true"],
    "Download it by section": ["GET /download/predict/section"],
    "Download its report": ["GET /download/predict/html"],
}
FIRST_WEEK = {
    "A sheet and a log to the list": ["POST /file/watch", "now.csv", "log.csv"],
    "Keep the course": ["POST /course/keep", COURSE],
}
LATER_WEEKS = {
    "Add a week": ["POST /file/watch", "now.csv", "next-log.csv"],
    "Make a note": ["POST /course/note", STUDENT | {"status": "contacted", "text": "Rang"}],
    "Show an earlier list": ["POST /course/show?day=2026-06-14"],
    "Close the course": ["POST /close"],
    "Open the course": ["POST /course/open", COURSE],
}
END_OF_TERM = {
    "Review the term": ["POST /file/review", "final.csv"],
    "Add it to the past terms": ["POST /course/add-term"],
    "Download the course": ["GET /download/load/course"],
    "Forget a student": ["POST /course/forget-student", STUDENT],
    "Forget a list": ["POST /course/forget-list?day=2026-06-14"],
    "Delete the course": ["POST /course/delete"],
    "Bring it in again": ["POST /course/bring-in", "course"],
}
GROUPS = {
    "Observations to groups": ["POST /file/group", "seen.csv"],
    "Make teams of 4": ["POST /settings/group", {"team_size": "4"}],
    "Download the hand-out": ["GET /download/group/handout"],
    "Download the groups as xlsx": ["GET /download/group/xlsx"],
    "Download the groups' report": ["GET /download/group/html"],
    "Download the diagram": ["GET /download/group/svg"],
    "Transcript to caseload": ["POST /file/caseload", "transcript.csv"],
    "Download it as xlsx": ["GET /download/caseload/xlsx"],
}


@contextmanager
def server(home):
    """A tab of a server that keeps its courses in `home`."""
    command = [COMMAND, "serve", "--port", "0", "--no-browser"]
    options = {"encoding": "utf-8", "env": os.environ | {"REDUCTA_HOME": str(home)}}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            printed = search(r"(http://[\d.:]+)/#key=(\S+)", process.stdout.readline())
            address, secret = printed.groups()
            headers = {"X-Desk": str(uuid4()), "X-Secret": secret}
            with httpx.Client(
                base_url=address, headers=headers, timeout=600, trust_env=False
            ) as tab:
                yield tab
        finally:
            process.terminate()


def timed(tab, actions):
    """Seconds for each action. A download is saved under its kind, for a later one to send."""
    found = {}
    for name, (request, *sent) in actions.items():
        method, path = request.split()
        body = {"data": sent[0]} if sent and isinstance(sent[0], dict) else upload(sent)
        start = time.perf_counter()
        answer = tab.request(method, path, **body).raise_for_status()
        found[name] = [time.perf_counter() - start]
        if path.startswith("/download"):
            Path(Path(answer.url.path).name).write_bytes(answer.content)
        else:
            assert 'id="problem"' not in answer.text, name
    return found


def upload(names):
    files = [Path(name).read_bytes() for name in names]
    names = ",".join(name if "." in name else f"{name}.reducta" for name in names)
    sizes = "".join(f"{len(file)}," for file in files[:-1])
    return {"content": b"".join(files), "headers": {"X-File-Name": names, "X-File-Sizes": sizes}}


def visit(actions, tab, home, size):
    inputs.write_school(size)
    tab.post("/erase")
    return timed(tab, actions)


def weeks(tab, home, size):
    found = visit(FIRST_WEEK, tab, home, size)
    inputs.fill_weeks(home / "art.reducta")
    Path("next-log.csv").write_text(Path("log.csv").read_text() + f"{STUDENT['id']},2026-06-22\n")
    found |= timed(tab, LATER_WEEKS) | in_browser(tab) | timed(tab, END_OF_TERM)
    tab.post("/course/delete").raise_for_status()
    return found


def in_browser(tab):
    """Seconds from a click until the browser has drawn its result."""
    timed = """async ([control, result]) => {
        const start = performance.now();
        document.querySelector(control).click();
        do await new Promise(requestAnimationFrame); while (!document.querySelector(result));
        await new Promise(requestAnimationFrame);
        return (performance.now() - start) / 1000;
    }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{tab.base_url}/#key={tab.headers['X-Secret']}")
        button, row = f"[value='{COURSE['name']}']", "[data-student] button"
        page.wait_for_selector(button)
        return {
            "Open the course, in Chromium": [page.evaluate(timed, [button, row])],
            "Open a card, in Chromium": [page.evaluate(timed, [row, ".card[open]"])],
        }


def against():
    rows = []
    with scratch_folder() as home, server(home) as tab:
        for size in (150, 2_000, 20_000):
            inputs.write_school(size)
            for verb, step, file in (
                ("rules", "learn", "past.csv"),
                ("groups", "group", "seen.csv"),
            ):
                action = {verb: [f"POST /file/{step}", file]}
                page = best_time(partial(timed, tab, action))[0]
                command = min(measure_process(COMMAND, verb, file)[0] for _ in range(2))
                rows.append((verb, size, page, command, command / page))
    headers = ["Job", "Students", "Page (s)", "Command (s)", "Command / page"]
    show("From upload to findings, against the same command", headers, rows)


def table(title, measure):
    with scratch_folder() as home, server(home) as tab:
        show_growth(title, "students", (2_000, 20_000), partial(measure, tab, home))


if __name__ == "__main__":
    run_named(
        course=partial(table, "A course on the page", partial(visit, ONE_COURSE)),
        weeks=partial(table, "A course with 20 kept weeks", weeks),
        groups=partial(table, "Groups and a caseload", partial(visit, GROUPS)),
        against=against,
    )
