"""The Lua that makes each operation atomic and one round trip. `books.lua` explains the layout."""

import hashlib
from pathlib import Path


class Script:
    def __init__(self, source: str) -> None:
        self.source = source.encode()
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest().encode()


_BOOKS = Path(__file__).with_name("books.lua").read_text(encoding="utf-8")

# KEYS[2]: the entry, if one is asked for. ARGV[3..]: reader, marks.
LOOKUP = Script(
    _BOOKS
    + """
local entry = KEYS[2] and redis.pcall('GET', KEYS[2])
local _, _, watched = header(entry)
local marks = split(ARGV[4], ARGV[3], {})
if not watched then return (survey(marks)) end
return survey(split(watched, ARGV[3], marks)) .. entry
"""
)

# KEYS[2]: the entry. ARGV[3..]: reader, the entry's bytes, milliseconds to keep it.
SAVE = Script(
    _BOOKS
    + """
local its_epoch, its_tick, watched = header(ARGV[4])
local line, allowed = survey(split(watched, ARGV[3], {}), its_epoch, tonumber(its_tick))
if allowed then
    local present_epoch, present_tick = header(redis.pcall('GETRANGE', KEYS[2], 0, 60))
    local present = present_epoch == epoch and tonumber(present_tick) or 0
    if present <= tonumber(its_tick) or present > tick then
        redis.call('SET', KEYS[2], ARGV[4], 'PX', ARGV[5])
        keep_for(ARGV[5] / 1000)
    end
end
return line
"""
)

# ARGV[3..]: id, marks, cause, lease (empty to end the change), grace, the most marks to keep.
CHANGE = Script(
    _BOOKS
    + """
local id, lease, grace, max_marks = ARGV[3], tonumber(ARGV[6]), tonumber(ARGV[7]), tonumber(ARGV[8])
local marks = split(ARGV[4], '', {})
open({})
change(marks, function(holds)
    holds.writers[id] = lease and {real_time() + lease, grace} or nil
    if not lease and grace > 0 then holds.grace = math.max(holds.grace or 0, clock() + grace) end
    return holds, ARGV[5]
end)
keep_for(grace + 3600)

-- Trims a few of the oldest ticks. A mark that has changed since is left to its later tick.
local oldest = tonumber(redis.call('HGET', books, 'oldest')) or 1
for _ = 1, 8 do
    local too_many = tonumber(redis.call('HGET', books, 'marks')) > max_marks
    if oldest >= tick or not (too_many or tick - oldest > 2 * max_marks) then break end
    for _, mark in ipairs(split(redis.call('HGET', books, '#' .. whole(oldest)) or '', '', {})) do
        local changed, holds = parse(redis.call('HGET', books, mark))
        if changed == oldest and holds then
            change({mark}, as_it_is)
        elseif changed == oldest then
            raise_floor(oldest, 'a loss of older bookkeeping')
            redis.call('HINCRBY', books, 'marks', -redis.call('HDEL', books, mark))
        end
    end
    redis.call('HDEL', books, '#' .. whole(oldest))
    oldest = oldest + 1
end
redis.call('HSET', books, 'oldest', whole(oldest))
"""
)

# KEYS[2]: the entry.
DROP = Script("return redis.call('UNLINK', KEYS[2])")

# ARGV[3]: the cause.
RAISE_FLOOR = Script(_BOOKS + "open({})\nadvance()\nraise_floor(tick, ARGV[3])")

_RECORDS = """
-- A record's bytes and its milliseconds. A key of another type, or with no expiry, is not ours.
local function record(key)
    local value, left = redis.pcall('GET', key), redis.call('PTTL', key)
    if left == -1 then
        redis.call('PEXPIRE', key, 86400000)
        left = 86400000
    end
    if value then return {type(value) == 'string' and value or '', left} end
end
"""

# KEYS[2]: the record.
READ = Script(_RECORDS + "return record(KEYS[2])")

# KEYS[2]: the record. ARGV[3..]: the token expected, new bytes or none, milliseconds, and the SHA-1 of
# damaged bytes that may be replaced.
SWAP = Script(
    _RECORDS
    + """
local present = record(KEYS[2])
if present and string.match(present[1], '^%x+ (%S+)') ~= ARGV[3] then
    if ARGV[6] == '' or ARGV[6] ~= redis.sha1hex(present[1]) then return present end
end
if present then redis.call('DEL', KEYS[2]) end  -- first, so that an attempt can end when memory is full
if ARGV[4] ~= '' then redis.call('SET', KEYS[2], ARGV[4], 'PX', ARGV[5]) end
"""
)

# One step of a scan, on the node that has our keys. ARGV[3..]: cursor, pattern, what to do with each key.
SCAN = Script(
    _RECORDS
    + """
local step = redis.call('SCAN', ARGV[3], 'MATCH', ARGV[4], 'COUNT', 500)
local found = {}
for _, key in ipairs(step[2]) do
    if ARGV[5] == 'delete' then
        redis.call('UNLINK', key)
    elseif ARGV[5] == 'read' then
        found[#found + 1] = {key, record(key)}
    else
        local entry = redis.pcall('GETRANGE', key, 0, 4095)
        if type(entry) == 'string' and not string.find(entry, ']\\n', 1, true) then  -- very many marks
            entry = redis.call('GET', key)
        end
        local fields = type(entry) == 'string' and string.match(entry, '^[^\\n]*\\n([^\\n]*)')
        if fields then found[#found + 1] = {key, fields, redis.call('STRLEN', key)} end
    end
end
return {step[1], found}
"""
)
