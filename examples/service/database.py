"""The application's own data: orders, refunds and conversations. The governor's store is another file."""

import contextlib
import json
import os
import sqlite3
import time
from pathlib import Path

FOLDER = Path(os.environ.get("SERVICE_DATA", "service-data"))
_TABLES = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, customer TEXT, item TEXT, status TEXT);
    CREATE TABLE IF NOT EXISTS refunds (order_id TEXT);
    CREATE TABLE IF NOT EXISTS chats (
        user TEXT, id TEXT, messages TEXT DEFAULT '[]', busy_until REAL DEFAULT 0, PRIMARY KEY (user, id)
    );
    INSERT OR IGNORE INTO orders VALUES
        ('1001', 'alice', 'kettle', 'packed'), ('1002', 'alice', 'desk lamp', 'packed'),
        ('2001', 'bob', 'tent', 'packed');
"""


def create():
    FOLDER.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(FOLDER / "shop.db")) as connection:
        connection.executescript(_TABLES)


def query(statement, *values):
    """Runs one statement in a transaction of its own, and returns its rows as dicts."""
    with contextlib.closing(sqlite3.connect(FOLDER / "shop.db")) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(statement, values)]


def messages_of(user, chat):
    rows = query("SELECT messages FROM chats WHERE user = ? AND id = ?", user, chat)
    return json.loads(rows[0]["messages"]) if rows else []


def begin_turn(user, chat, seconds):
    """Reserves a conversation, on all workers. Returns its messages, or None if a turn is running."""
    now = time.time()
    rows = query(
        "INSERT INTO chats (user, id, busy_until) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET busy_until = excluded.busy_until WHERE busy_until < ? RETURNING messages",
        *(user, chat, now + seconds, now),
    )
    return json.loads(rows[0]["messages"]) if rows else None


def end_turn(user, chat, messages):
    saved = json.dumps(messages)
    query("UPDATE chats SET messages = ?, busy_until = 0 WHERE user = ? AND id = ?", saved, user, chat)
