-- Every operation of the Redis store, in format 1. They share one script so that a server has all or none
-- of them cached, and a pipeline cannot run out of order because one was missing.
--
-- KEYS[1] is one hash with all bookkeeping, so that eviction takes all of it or none. Its fields are:
--   format, epoch, tick   the format's number and the logical clock
--   floor, why            the tick before which every entry is stale, and the cause
--   server, promoted      the server's run id and last promotion, to notice restarts and failovers
--   <mark>                "<tick> <holds> <cause>"
--   !<id>                 a running write, laid out like a mark, with its marks in place of the cause
--   #<n>                  the fields changed at tick n; trimming starts at `oldest`, and `marks` counts them
--
-- <holds> is "-", or JSON of {grace = end, writers = {name = {lease end, grace, count}}}. Writes whose leases
-- end at about the same time share one item of `writers`, so a mark stays small however many writes hold it.
-- Version 0.1.0 adds an item for each write, with no count. Each version respects the other's items.
--
-- ARGV[1] is the server's run id, or empty if INFO is refused. ARGV[2] is the governor's clock, or empty for
-- the server's. ARGV[3] names the operation, and the rest are its arguments.

local state, run_id, operation, KEPT = KEYS[1], ARGV[1], ARGV[3], 7 * 86400
local epoch, tick, floor, floor_cause, promoted, started_at

-- This deletes nothing. A read-only replica refuses it, and a script that has begun with a deletion may go
-- on writing when memory is full, as an invalidation must.
local function start_writing()
    local reply = redis.pcall('HDEL', state, '')
    if type(reply) == 'table' and not string.find(reply.err, 'WRONGTYPE', 1, true) then error(reply) end
end

-- A replica may lag, and the primary never sees what is written to one.
if run_id == '' then
    -- These two check after their own writes, which must still fail when memory is full.
    if operation ~= 'swap' and operation ~= 'save' then start_writing() end
else
    local replication = redis.call('INFO', 'replication')
    if string.find(replication, 'role:slave', 1, true) then return redis.error_reply('READONLY a replica') end
    local _, last = string.find(replication, 'master_replid2:', 1, true)
    promoted = last and string.sub(replication, last + 1, last + 16)
end

local function real_time()
    if not started_at then
        local time = redis.call('TIME')
        started_at = time[1] + time[2] / 1e6
    end
    return started_at
end

local function clock()
    return tonumber(ARGV[2]) or real_time()
end

local function whole(number)
    return string.format('%d', number)
end

-- Reads the logical clock, and returns the values of `marks` from index 8. Starts a new epoch after a loss.
local function open(marks)
    local row = redis.pcall('HMGET', state, 'format', 'server', 'epoch', 'tick', 'floor', 'why', 'promoted',
        unpack(marks))
    if row.err and not string.find(row.err, 'WRONGTYPE') then error(row) end
    if (tonumber(row[1]) or 1) > 1 then error({err = 'NEWERFORMAT ' .. row[1]}) end
    epoch, tick, floor, floor_cause = row[3], tonumber(row[4]), tonumber(row[5]), row[6]
    local intact = row[1] == '1' and epoch and tick and floor and floor_cause
    local is_new_promotion = promoted and promoted ~= row[7]
    local failed_over = is_new_promotion and row[7] and promoted ~= '0000000000000000'
    if not intact or row[2] ~= run_id or failed_over or operation == 'restarted' then
        -- After a restart or a failover the data may be old. The holds in it are still worth keeping.
        if not intact then
            redis.call('UNLINK', state)
            row, tick, floor, is_new_promotion = {}, 0, 0, promoted
        end
        start_writing()
        epoch = string.sub(redis.sha1hex(run_id .. table.concat(redis.call('TIME'), '.')), 1, 16)
        floor_cause = 'a loss of older bookkeeping'
        redis.call('HSET', state, 'format', '1', 'server', run_id, 'epoch', epoch,
            'tick', whole(tick), 'floor', whole(floor), 'why', floor_cause)
        redis.call('EXPIRE', state, KEPT)
    end
    if is_new_promotion then
        start_writing()
        redis.call('HSET', state, 'promoted', promoted)
    end
    return row
end

local function keep_for(seconds)
    if redis.call('TTL', state) < seconds then redis.call('EXPIRE', state, math.ceil(seconds) + KEPT) end
end

local function advance()
    start_writing()
    tick = redis.call('HINCRBY', state, 'tick', 1)
end

local function raise_floor(to, cause)
    if to > floor then
        floor, floor_cause = to, cause
        redis.call('HSET', state, 'floor', whole(floor), 'why', cause)
    end
end

-- Returns a mark's tick, holds and cause. The tick is nil if the value is damaged.
local function parse(value)
    if not value then return 0, nil, '' end
    local changed, holds, cause = string.match(value, '^(%d+) (%S+) (.*)$')
    if not changed then return nil, nil, 'damage' end
    if holds == '-' then return tonumber(changed), nil, cause end
    local parsed, decoded = pcall(cjson.decode, holds)
    if not parsed or type(decoded) ~= 'table' or type(decoded.writers) ~= 'table' then return nil, nil, 'damage' end
    return tonumber(changed), decoded, cause
end

-- Drops expired holds, and returns nil if none is left. A dead writer's grace starts when its lease ends.
local function still_held(holds)
    if not holds then return nil end
    local now = real_time()
    for name, writer in pairs(holds.writers) do
        if writer[1] <= now then
            holds.writers[name] = nil
            holds.grace = math.max(holds.grace or 0, clock() + writer[2] - (now - writer[1]))
            holds.moved = true
        end
    end
    if holds.grace and holds.grace <= clock() then holds.grace = nil end
    if holds.grace or next(holds.writers) then return holds end
end

-- Whether a write that failed or lost its worker has held a mark, which must then change.
local function is_in_doubt(holds)
    for _, writer in pairs(holds.writers) do
        if writer[1] <= real_time() then return true end
    end
    return holds.grace ~= nil
end

-- Gives marks the next tick. `revise`, if given, edits each one's holds and returns its new cause.
-- The marks in the set `only_held` keep their tick, which is 0 for one that has never changed.
local function change(marks, revise, only_held)
    advance()
    local added, at = 0, whole(tick)
    for _, mark in ipairs(marks) do
        local changed, holds, cause = parse(redis.call('HGET', state, mark))
        holds = holds or {writers = {}}
        local stays = only_held and only_held[mark] and changed and not is_in_doubt(holds)
        if revise then cause = revise(mark, holds) end
        holds = still_held(holds)
        if holds then holds.moved = nil end
        if stays and changed == 0 and not holds then
            added = added - redis.call('HDEL', state, mark)
        else
            local value = (stays and whole(changed) or at) .. ' ' .. (holds and cjson.encode(holds) or '-')
            added = added + redis.call('HSET', state, mark, value .. ' ' .. cause)
        end
    end
    redis.call('HSET', state, '#' .. at, table.concat(marks, ','))
    redis.call('HINCRBY', state, 'marks', added)
end

-- Appends comma-separated marks to a list. Plain searches take a fraction of the time of patterns.
local function split(text, reader, marks)
    local find, sub, from, count = string.find, string.sub, 1, #marks
    while from <= #text do
        local comma = find(text, ',', from, true) or #text + 1
        local mark = sub(text, from, comma - 1)
        count, from = count + 1, comma + 1
        marks[count] = string.byte(mark) == 64 and mark .. reader or mark  -- "@" starts a personal mark
    end
    return marks
end

-- Returns the survey as one line, and whether it allows a result of that epoch and tick.
local function survey(marks, since_epoch, since)
    local row = open(#marks <= 1000 and marks or {unpack(marks, 1, 1000)})  -- Lua unpacks only so many
    local latest, why, held = floor, floor_cause, 0
    for index, mark in ipairs(marks) do
        local value = index <= 1000 and row[index + 7] or index > 1000 and redis.call('HGET', state, mark)
        if value then
            local changed, holds, cause = parse(value)
            local holding = still_held(holds)
            if not changed or (holds and (not holding or holding.moved)) then
                change({mark})
                changed = tick
            end
            if holding then
                held, latest, why = 1, tick, cause
                break
            end
            if changed > latest then latest, why = changed, cause end
        end
    end
    local line = string.format('%s %d %d %d %s\n', epoch, tick, latest, held, why)
    return line, held == 0 and since_epoch == epoch and since >= latest
end

-- Returns an entry's epoch, tick and marks.
local function header(entry)
    if type(entry) ~= 'string' then return end
    local its_epoch, its_tick, from = string.match(entry, '^%x+ (%x+) (%d+) ()')
    if from then return its_epoch, its_tick, string.sub(entry, from, (string.find(entry, '\n', from, true) or 0) - 1) end
end

-- KEYS[2]: the entry, if one is asked for. Arguments: reader, marks.
if operation == 'lookup' then
    local entry = KEYS[2] and redis.pcall('GET', KEYS[2])
    local _, _, watched = header(entry)
    local marks = split(ARGV[5], ARGV[4], {})
    if not watched then return (survey(marks)) end
    return survey(watched == ARGV[5] and marks or split(watched, ARGV[4], marks)) .. entry
end

-- KEYS[2]: the entry. Arguments: reader, the entry's bytes, milliseconds to keep it.
if operation == 'save' then
    local its_epoch, its_tick, watched = header(ARGV[5])
    local line, allowed = survey(split(watched, ARGV[4], {}), its_epoch, tonumber(its_tick))
    if allowed then
        local present_epoch, present_tick = header(redis.pcall('GETRANGE', KEYS[2], 0, 60))
        local present = present_epoch == epoch and tonumber(present_tick) or 0
        if present <= tonumber(its_tick) or present > tick then
            redis.call('SET', KEYS[2], ARGV[5], 'PX', ARGV[6])
            keep_for(ARGV[6] / 1000)
        end
    end
    if run_id == '' then start_writing() end
    return line
end

-- Begins, renews or ends a write. Arguments: id, marks, cause, lease (empty to end it), grace, max_marks.
-- A provisional write has one more: the only marks that change now, so none until it ends.
if operation == 'change' then
    local own, lease, grace, max_marks = '!' .. ARGV[4], tonumber(ARGV[7]), tonumber(ARGV[8]), tonumber(ARGV[9])
    local _, own_holds, held_before = parse(open({own})[8])
    local old_group = own_holds and next(own_holds.writers)

    local group, ends
    if lease then
        local step = math.max(lease / 3, 0.001)  -- rounded up, so that a mark has four groups at most
        ends = math.ceil((real_time() + lease) / step) * step
        group = string.format('%.3f/%s', ends, ARGV[8])
    end

    local marks, was_held, is_named = {}, {}, {}
    for _, mark in ipairs(split(ARGV[5], '', {})) do
        if not is_named[mark] then marks[#marks + 1], is_named[mark] = mark, true end
    end
    for _, mark in ipairs(old_group and split(held_before, '', {}) or {}) do
        if not is_named[mark] and not was_held[mark] then marks[#marks + 1] = mark end
        was_held[mark] = true
    end
    local only_held = ARGV[10] and {}
    if only_held then
        for _, mark in ipairs(marks) do only_held[mark] = true end
        for _, mark in ipairs(split(ARGV[10], '', {})) do
            if only_held[mark] == nil then marks[#marks + 1] = mark end
            only_held[mark] = false
        end
    end
    if lease then marks[#marks + 1] = own end

    change(marks, function(mark, holds)
        if mark == own then
            holds.writers = {[group] = {ends, 0}}
            return ARGV[5]
        end
        local writers = holds.writers
        local left = was_held[mark] and writers[old_group]
        if left then
            left[3] = (left[3] or 1) - 1
            if left[3] == 0 then writers[old_group] = nil end
        end
        if lease and is_named[mark] then
            writers[group] = {ends, grace, (writers[group] and writers[group][3] or 0) + 1}
        elseif not lease and grace > 0 then
            holds.grace = math.max(holds.grace or 0, clock() + grace)
        end
        return ARGV[6]
    end, only_held)
    if not lease and redis.call('HDEL', state, own) == 1 then redis.call('HINCRBY', state, 'marks', -1) end
    keep_for(grace + 3600)

    -- Trims a few of the oldest ticks. A mark that has changed since is left to its later tick.
    local oldest = tonumber(redis.call('HGET', state, 'oldest')) or 1
    for _ = 1, 8 do
        local too_many = tonumber(redis.call('HGET', state, 'marks')) > max_marks
        if oldest >= tick or not (too_many or tick - oldest > 2 * max_marks) then break end
        for _, mark in ipairs(split(redis.call('HGET', state, '#' .. whole(oldest)) or '', '', {})) do
            local changed, holds = parse(redis.call('HGET', state, mark))
            if holds and (changed == oldest or (changed == 0 and is_in_doubt(holds))) then
                change({mark})
            elseif changed == oldest then
                raise_floor(oldest, 'a loss of older bookkeeping')
                redis.call('HINCRBY', state, 'marks', -redis.call('HDEL', state, mark))
            end
        end
        redis.call('HDEL', state, '#' .. whole(oldest))
        oldest = oldest + 1
    end
    redis.call('HSET', state, 'oldest', whole(oldest))
    return
end

-- Returns a record's bytes and its milliseconds. A key of another type, or with no expiry, is not ours.
local function record(key)
    local value, left = redis.pcall('GET', key), redis.call('PTTL', key)
    if left == -1 then
        redis.call('PEXPIRE', key, 86400000)
        left = 86400000
    end
    if value then return {type(value) == 'string' and value or '', left} end
end

-- KEYS[2]: the record. Arguments: the expected token, new bytes or none, milliseconds, and the SHA-1 of
-- damaged bytes that may be replaced.
if operation == 'swap' then
    local present = record(KEYS[2])
    local matches = not present or string.match(present[1], '^%x+ (%S+)') == ARGV[4]
        or (ARGV[7] ~= '' and ARGV[7] == redis.sha1hex(present[1]))
    if matches then
        if present then redis.call('DEL', KEYS[2]) end  -- first, so that an attempt can end when memory is full
        if ARGV[5] ~= '' then redis.call('SET', KEYS[2], ARGV[5], 'PX', ARGV[6]) end
    end
    if run_id == '' then start_writing() end
    return not matches and present
end

-- The other operations work on KEYS[2..], and return a list with an item for each.
local found = {}
if operation == 'read' then
    for index = 2, #KEYS do found[index - 1] = record(KEYS[index]) or false end
elseif operation == 'delete' then
    for index = 2, #KEYS do redis.call('UNLINK', KEYS[index]) end
elseif operation == 'measure' then  -- an entry's JSON fields and its size
    for index = 2, #KEYS do
        local entry = redis.pcall('GETRANGE', KEYS[index], 0, 4095)
        if type(entry) == 'string' and not string.find(entry, ']\n', 1, true) then  -- it has very many marks
            entry = redis.call('GET', KEYS[index])
        end
        local fields = type(entry) == 'string' and string.match(entry, '^[^\n]*\n([^\n]*)')
        found[index - 1] = fields and {fields, redis.call('STRLEN', KEYS[index])} or false
    end
elseif operation == 'scan' then  -- only names keys; it is here so that it runs on the namespace's primary
    return redis.call('SCAN', ARGV[4], 'MATCH', ARGV[5], 'COUNT', 500)
elseif operation == 'clear' then
    open({})
    advance()
    raise_floor(tick, ARGV[4])
elseif operation == 'restarted' then
    open({})
end
return found
