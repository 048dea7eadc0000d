-- Translates the arguments of the commands and mappings into API calls.
local codesearch = require('codesearch')
local message = require('codesearch.message')
local query_syntax = require('codesearch.query')

local M = {}

--- The selected text, or the lines of any other range, without surrounding whitespace.
---@param command vim.api.keyset.create_user_command.command_args
---@return string
local function get_range_text(command)
  local from, to, mode = vim.fn.getpos("'<"), vim.fn.getpos("'>"), vim.fn.visualmode()
  local is_selection = command.range == 2 and from[2] == command.line1 and to[2] == command.line2
  local lines = is_selection and vim.fn.getregion(from, to, { type = mode })
    or vim.fn.getline(command.line1, command.line2)
  -- The lines of a blockwise selection are not contiguous text.
  local text = is_selection and mode == vim.keycode('<C-v>') and lines[1] or table.concat(lines, '\n')
  return vim.trim((text:gsub('\r\n?', '\n')))
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run_search(command)
  local query = command.args
  if command.range > 0 then
    query = vim.trim(query .. ' ' .. codesearch.quote(get_range_text(command)))
  end
  if command.args ~= '' and not command.bang then
    codesearch.quickfix(query)
  elseif command.bang and query == '' then
    codesearch.resume()
  else
    codesearch.pick(query)
  end
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run_replace(command)
  local query, replacement = query_syntax.split_last_argument(command.args)
  if query == '' then
    return message.show_error('usage: :CodeSearchReplace[!] {query} {replacement}; "" deletes the matches')
  end
  codesearch.replace({ query = query, replacement = replacement }, { confirm = not command.bang })
end

function M.search_cursor_word()
  local word = vim.fn.expand('<cword>')
  codesearch.pick(word ~= '' and 'word:yes ' .. codesearch.quote(word) or '')
end

function M.search_cursor_references()
  codesearch.pick('ref:' .. vim.fn.expand('<cword>'))
end

return M
