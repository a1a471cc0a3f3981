-- For wrk: POST each line of the file named after `--` in turn, and end with one line of JSON.
local requests, turn = {}, 0

function init(args)
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body)
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format(
    '{"per_second": %f, "median_ms": %f, "p99_ms": %f, "requests": %d, "errors": %d}\n',
    (summary.requests - e.status) / summary.duration * 1e6,
    latency:percentile(50) / 1000,
    latency:percentile(99) / 1000,
    summary.requests,
    e.connect + e.read + e.write + e.status + e.timeout
  ))
end
