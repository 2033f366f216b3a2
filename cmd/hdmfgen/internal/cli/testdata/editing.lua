-- Misspells the type on line 3 of the open file, mends it, and prints what the server says.

local function say(...)
  io.stdout:write(table.concat({ ... }, ' '), '\n')
end

local function await(what, done)
  assert(vim.wait(30000, done, 10), 'no ' .. what)
end

local function edit()
  await('server', function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local function write(line)
    vim.api.nvim_buf_set_lines(0, 2, 3, true, { line })
    vim.api.nvim_win_set_cursor(0, { 3, #line - 1 })
  end
  local function ask(method)
    local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
    local reply = assert(client:request_sync('textDocument/' .. method, params, 30000, 0))
    return assert(reply.result, vim.inspect(reply.err))
  end

  write('  data_type_inc: Devise')
  await('diagnostic', function() return #vim.diagnostic.get(0) > 0 end)
  for _, d in ipairs(vim.diagnostic.get(0)) do
    say('diagnostic', ('%d:%d'):format(d.lnum + 1, d.col + 1), d.code .. ':', d.message)
  end
  say('completion', unpack(vim.tbl_map(function(item) return item.label end, ask('completion'))))

  write('  data_type_inc: Device')
  await('end of the diagnostic', function() return #vim.diagnostic.get(0) == 0 end)
  say('hover', ask('hover').contents.value)
  vim.lsp.buf.definition()
  await('jump', function() return vim.fn.expand('%:t') ~= 'rig.yaml' end)
  say('definition', ('%s:%d:%d'):format(vim.fn.expand('%:.'), vim.fn.line('.'), vim.fn.col('.')))

  client:stop()
  await('exit', function() return vim.lsp.get_client_by_id(client.id) == nil end)
end

local ok, failure = pcall(edit)
if not ok then
  io.stderr:write(failure, '\n')
end
vim.cmd(ok and 'qall!' or 'cquit!')
