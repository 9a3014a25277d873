-- LocalBuckets.take for a batch of requests, atomically and on Redis's clock.
-- ARGV[1] is a JSON list of [tokens, {bucket: allowance}], and a bucket's key is ARGV[2] and its name.
-- Returns a JSON list of each request's wait in seconds.
local clock = redis.call("TIME")
local now = clock[1] + clock[2] / 1e6
local spent, changed, waits = {}, {}, {}

local function stored(name, per_minute)
  local packed = redis.call("GET", ARGV[2] .. name)
  if not packed then
    return 0
  end
  local before, at = struct.unpack("dd", packed)
  return math.max(0, math.min(before, per_minute) - math.max(0, now - at) * per_minute / 60)
end

for position, request in ipairs(cjson.decode(ARGV[1])) do
  local tokens, allowances, wait = request[1], request[2], 0
  for name, per_minute in pairs(allowances) do
    spent[name] = spent[name] or stored(name, per_minute)
    wait = math.max(wait, (spent[name] + 1 - per_minute) * 60 / per_minute)
  end
  if wait == 0 and tokens > 0 then
    for name in pairs(allowances) do
      spent[name], changed[name] = spent[name] + tokens, true
    end
  end
  waits[position] = wait
end

for name in pairs(changed) do
  redis.call("SET", ARGV[2] .. name, struct.pack("dd", spent[name], now), "EX", 60)
end
return cjson.encode(waits)
