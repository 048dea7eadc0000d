-- The quoting rules of the query language.
local M = {}

--- A phrase that matches `text` literally.
---@param text string
---@return string
function M.quote_phrase(text)
  return '"' .. text:gsub('"', '\\"') .. '"'
end

--- `query` on one line, for a title.
---@param query string
---@return string
function M.format_inline(query)
  return (query:gsub('\n', '↵'))
end

--- The index of the quote that closes the phrase opened at `open_index`, or nil if there is none.
--- A quote closes only before whitespace or the end, and a backslash does not escape the very last one.
---@param text string
---@param open_index integer
---@return integer?
local function find_closing_quote(text, open_index)
  local index = open_index
  repeat
    index = text:find('"', index + 1, true)
  until not index
    or index == #text
    or (text:find('^%s', index + 1) and text:sub(index - 1, index - 1) ~= '\\')
  return index
end

--- Splits the last argument, unquoted, from the text that precedes it.
---@param arguments string
---@return string leading_text
---@return string last_argument
function M.split_last_argument(arguments)
  local text = vim.trim(arguments)
  local start_index = 1
  while true do
    -- A quote opens at the start of a term, or after a prefix such as `re:` or `-path:`.
    local open_index = text:match('^()"', start_index) or text:match('^%-?[%l:]+:()"', start_index)
    local close_index = open_index and find_closing_quote(text, open_index)
    local next_index = (close_index or not open_index) and text:match('%s+()', close_index or start_index)
    if not next_index then
      local argument = text:sub(start_index)
      if open_index == start_index then
        argument = text:sub(start_index + 1, close_index and -2 or -1):gsub('\\"', '"')
      end
      return vim.trim(text:sub(1, start_index - 1)), argument
    end
    start_index = next_index
  end
end

return M
