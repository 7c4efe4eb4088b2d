#!lua
-- Prove that a write is accepted: PING also succeeds when memory is full.
for _, key in ipairs(KEYS) do
  redis.call('SET', key, '', 'PX', 1000)
end
