-- Put before each script that reads or changes marks.
--
-- All bookkeeping is in one hash, KEYS[1], so that eviction takes all of it or none:
--   format, server, epoch, tick, floor, why   the logical clock, and the server run that it belongs to
--   <mark>    "<tick> <holds> <cause>"; holds is "-", or JSON of {grace = end, writers = {id = {lease end, grace}}}
--   #<n>      the marks changed at tick n, oldest from `oldest`, for trimming; `marks` counts them
-- ARGV[1] is the server's run id, and ARGV[2] the governor's clock, or empty for the server's.

local books, KEPT = KEYS[1], 7 * 86400
local epoch, tick, floor, floor_cause

local function real_time()
    local time = redis.call('TIME')
    return time[1] + time[2] / 1e6
end

local function clock()
    return tonumber(ARGV[2]) or real_time()
end

local function whole(number)
    return string.format('%d', number)
end

-- A script that has begun with a deletion may go on when memory is full, and an invalidation must.
local function even_if_full()
    redis.call('HDEL', books, '')
end

-- Returns the values of `marks`, from index 7. After any loss it starts a new epoch.
local function open(marks)
    local row = redis.pcall('HMGET', books, 'format', 'server', 'epoch', 'tick', 'floor', 'why', unpack(marks))
    if row.err and not string.find(row.err, 'WRONGTYPE') then error(row) end
    if (tonumber(row[1]) or 1) > 1 then error({err = 'NEWERFORMAT ' .. row[1]}) end
    epoch, tick, floor, floor_cause = row[3], tonumber(row[4]), tonumber(row[5]), row[6]
    local intact = row[1] == '1' and epoch and tick and floor and floor_cause
    if not intact or row[2] ~= ARGV[1] then
        -- After a restart or a failover the data may be old. The holds in it are still worth keeping.
        if not intact then
            redis.call('UNLINK', books)
            row, tick, floor = {}, 0, 0
        end
        even_if_full()
        local time = redis.call('TIME')
        epoch = string.sub(redis.sha1hex(ARGV[1] .. time[1] .. '.' .. time[2]), 1, 16)
        floor_cause = 'a loss of older bookkeeping'
        redis.call('HSET', books, 'format', '1', 'server', ARGV[1], 'epoch', epoch,
            'tick', whole(tick), 'floor', whole(floor), 'why', floor_cause)
        redis.call('EXPIRE', books, KEPT)
    end
    return row
end

local function keep_for(seconds)
    if redis.call('TTL', books) < seconds then redis.call('EXPIRE', books, math.ceil(seconds) + KEPT) end
end

local function advance()
    even_if_full()
    tick = redis.call('HINCRBY', books, 'tick', 1)
end

local function raise_floor(to, cause)
    if to > floor then
        floor, floor_cause = to, cause
        redis.call('HSET', books, 'floor', whole(floor), 'why', cause)
    end
end

-- The tick is nil for a value that is damaged.
local function parse(value)
    if not value then return 0, nil, '' end
    local changed, holds, cause = string.match(value, '^(%d+) (%S+) (.*)$')
    if not changed then return nil, nil, 'damage' end
    if holds == '-' then return tonumber(changed), nil, cause end
    local parsed, decoded = pcall(cjson.decode, holds)
    if not parsed or type(decoded) ~= 'table' or type(decoded.writers) ~= 'table' then return nil, nil, 'damage' end
    return tonumber(changed), decoded, cause
end

-- Drops what has lapsed, and returns nil if nothing is left. A dead writer's grace runs from its lease's end.
local function still_held(holds)
    if not holds then return nil end
    local now = real_time()
    for id, writer in pairs(holds.writers) do
        if writer[1] <= now then
            holds.writers[id] = nil
            holds.grace = math.max(holds.grace or 0, clock() + writer[2] - (now - writer[1]))
            holds.moved = true
        end
    end
    if holds.grace and holds.grace <= clock() then holds.grace = nil end
    if holds.grace or next(holds.writers) then return holds end
end

-- Gives marks the next tick, with the holds and the cause that `revise` returns for each.
local function change(marks, revise)
    advance()
    local added = 0
    for _, mark in ipairs(marks) do
        local _, holds, cause = parse(redis.call('HGET', books, mark))
        holds, cause = revise(holds or {writers = {}}, cause)
        holds = still_held(holds)
        if holds then holds.moved = nil end
        added = added + redis.call('HSET', books, mark,
            whole(tick) .. ' ' .. (holds and cjson.encode(holds) or '-') .. ' ' .. cause)
    end
    redis.call('HSET', books, '#' .. whole(tick), table.concat(marks, ','))
    redis.call('HINCRBY', books, 'marks', added)
end

local function as_it_is(holds, cause)
    return holds, cause
end

-- With plain searches, which take a fraction of the time of patterns.
local function split(text, reader, marks)
    local find, sub, from, count = string.find, string.sub, 1, #marks
    while from <= #text do
        local comma = find(text, ',', from, true) or #text + 1
        local mark = sub(text, from, comma - 1)
        count, from = count + 1, comma + 1
        marks[count] = string.byte(mark) == 64 and mark .. reader or mark  -- "@" is personal
    end
    return marks
end

-- Returns the survey as one line, and whether it allows a result of that epoch and tick.
local function survey(marks, since_epoch, since)
    local row = open(#marks <= 1000 and marks or {unpack(marks, 1, 1000)})  -- Lua unpacks only so many
    local latest, why, held = floor, floor_cause, 0
    for index, mark in ipairs(marks) do
        local value = index <= 1000 and row[index + 6] or index > 1000 and redis.call('HGET', books, mark)
        if value then
            local changed, holds, cause = parse(value)
            local holding = still_held(holds)
            if not changed or (holds and (not holding or holding.moved)) then
                change({mark}, as_it_is)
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

-- An entry's epoch, tick and marks.
local function header(entry)
    if type(entry) ~= 'string' then return end
    local its_epoch, its_tick, from = string.match(entry, '^%x+ (%x+) (%d+) ()')
    if from then return its_epoch, its_tick, string.sub(entry, from, (string.find(entry, '\n', from, true) or 0) - 1) end
end
