-- LocalBuckets.take for a batch of requests, atomically and on Redis's clock.
-- ARGV holds, for each request: tokens, the number of its buckets, then each one's allowance. KEYS names them in order.
-- Returns each request's wait in milliseconds.
local clock = redis.call("TIME")
local now = clock[1] + clock[2] / 1e6
local waits, key, argument = {}, 0, 1

while argument <= #ARGV do
  local tokens, count = tonumber(ARGV[argument]), tonumber(ARGV[argument + 1])
  local wait, spent = 0, {}
  for i = 1, count do
    local per_minute = tonumber(ARGV[argument + 1 + i])
    local stored = redis.call("GET", KEYS[key + i])
    spent[i] = 0
    if stored then
      local before, at = struct.unpack("dd", stored)
      spent[i] = math.max(0, math.min(before, per_minute) - math.max(0, now - at) * per_minute / 60)
    end
    wait = math.max(wait, (spent[i] + 1 - per_minute) * 60 / per_minute)
  end
  if wait == 0 and tokens > 0 then
    for i = 1, count do
      redis.call("SET", KEYS[key + i], struct.pack("dd", spent[i] + tokens, now), "EX", 60)
    end
  end
  waits[#waits + 1] = math.ceil(wait * 1000)
  key, argument = key + count, argument + 2 + count
end
return waits
