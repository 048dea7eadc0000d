-- The floating windows: the picker's prompt, list and preview in one frame, and a modal dialog.
local highlights = require('codesearch.highlights')
local message = require('codesearch.message')

local M = {}

---@class codesearch.Pane
---@field buf integer
---@field win integer

---@alias codesearch.Panes table<'prompt'|'list'|'preview', codesearch.Pane>

local selection_namespace = vim.api.nvim_create_namespace('codesearch.selection')
local notes_namespace = vim.api.nvim_create_namespace('codesearch.notes')

local SCREEN_RATIO = 0.85
local MIN_WIDTH, MAX_WIDTH = 76, 140
local MIN_HEIGHT, MAX_HEIGHT = 20, 40
local MIN_HEIGHT_FOR_PREVIEW = 16
local PROMPT_PREFIX_WIDTH = 2

--- SCREEN_RATIO of `available`, clamped to `minimum` and `maximum` but never above `available`.
local function compute_size(available, minimum, maximum)
  return math.max(1, math.min(available, maximum, math.max(minimum, math.floor(available * SCREEN_RATIO))))
end

--- The frame's position, its inner width and its outer height on the current screen.
---@return { row: integer, col: integer, width: integer, height: integer }
local function compute_frame()
  local line_count = vim.o.lines - vim.o.cmdheight - 1
  local width = compute_size(vim.o.columns - 2, MIN_WIDTH, MAX_WIDTH)
  local height = compute_size(line_count, MIN_HEIGHT, MAX_HEIGHT)
  local row, col = math.floor((line_count - height) / 2), math.floor((vim.o.columns - width - 2) / 2)
  return { row = row, col = col, width = width, height = height }
end

--- Text for a border, on the border's background.
local function format_title(text, highlight)
  return { { ' ' .. vim.fn.strtrans(text) .. ' ', { 'CodeSearchBorder', highlight } } }
end

--- The configuration of each of the picker's windows.
---@param note_row_count integer Rows below the query, which the preview or else the list gives up.
---@param footer string
---@return table<string, vim.api.keyset.win_config>
local function compute_window_configs(note_row_count, footer)
  local frame = compute_frame()
  local has_preview = frame.height >= MIN_HEIGHT_FOR_PREVIEW
  local prompt_height = 1 + math.max(0, math.min(note_row_count, math.floor(frame.height / 2) - 3))
  -- The borders take three rows, and a fourth above the preview.
  local remaining_height = frame.height - prompt_height - (has_preview and 4 or 3)
  local list_height = math.max(1, has_preview and math.floor((frame.height - 5) / 2) or remaining_height)

  local function create_config(row, height, border)
    row = frame.row + row
    return {
      relative = 'editor',
      row = row,
      col = frame.col,
      width = frame.width,
      height = height,
      border = border,
    }
  end
  local middle_border = { '├', '─', '┤', '│', '', '', '', '│' }
  local bottom_border = { '├', '─', '┤', '│', '╯', '─', '╰', '│' }
  local prompt = create_config(0, prompt_height, { '╭', '─', '╮', '│', '', '', '', '│' })
  local list = create_config(prompt_height + 1, list_height, has_preview and middle_border or bottom_border)
  local preview_height = math.max(1, remaining_height - list_height)
  local preview = create_config(prompt_height + list_height + 2, preview_height, bottom_border)
  preview.hide = not has_preview
  local bottom = has_preview and preview or list
  bottom.footer, bottom.footer_pos = format_title(footer, 'CodeSearchDim'), 'center'
  return { prompt = prompt, list = list, preview = preview }
end

--- Opens a floating window on a new scratch buffer.
---@param config vim.api.keyset.win_config
---@return codesearch.Pane
function M.open_pane(config)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden = 'wipe'
  vim.bo[buf].undolevels = -1
  local win = vim.api.nvim_open_win(buf, false, vim.tbl_extend('error', config, { style = 'minimal' }))
  local options = vim.wo[win][0]
  options.winhighlight =
    'NormalFloat:CodeSearchNormal,FloatBorder:CodeSearchBorder,Search:None,CurSearch:None'
  options.wrap, options.foldenable, options.scrolloff, options.sidescrolloff = false, false, 0, 0
  return { buf = buf, win = win }
end

--- Opens the picker's windows and enters the prompt.
---@param footer string
---@return codesearch.Panes
function M.open_panes(footer)
  highlights.define_groups()
  local panes = {}
  for name, config in pairs(compute_window_configs(0, footer)) do
    config.focusable, config.mouse = name == 'prompt', true
    panes[name] = M.open_pane(config)
  end
  vim.wo[panes.prompt.win][0].statuscolumn = '%#CodeSearchTitle#%{v:virtnum ? "" : ">"}%= '
  vim.api.nvim_set_current_win(panes.prompt.win)
  return panes
end

--- Shows `notes` below the query, and fits the windows to them and to the screen.
---@param panes codesearch.Panes
---@param notes string[]
---@param footer string
function M.arrange_panes(panes, notes, footer)
  local note_rows = vim.tbl_map(function(line)
    return { { line, 'CodeSearchWarning' } }
  end, message.wrap_text(notes, compute_frame().width - PROMPT_PREFIX_WIDTH))
  vim.api.nvim_buf_set_extmark(panes.prompt.buf, notes_namespace, 0, 0, {
    id = 1,
    virt_lines = note_rows,
    right_gravity = false,
  })
  for name, config in pairs(compute_window_configs(#note_rows, footer)) do
    config.footer = config.footer or ''
    vim.api.nvim_win_set_config(panes[name].win, config)
  end
end

--- Opens and enters a window with the size of the picker.
---@param title string
---@param footer string
---@return codesearch.Pane
function M.open_dialog(title, footer)
  highlights.define_groups()
  local frame = compute_frame()
  local pane = M.open_pane(vim.tbl_extend('force', frame, {
    relative = 'editor',
    height = math.max(1, frame.height - 2),
    border = 'rounded',
    title = format_title(title, 'CodeSearchTitle'),
    footer = format_title(footer, 'CodeSearchDim'),
    footer_pos = 'center',
  }))
  vim.wo[pane.win][0].wrap = true
  vim.cmd.stopinsert()
  vim.api.nvim_set_current_win(pane.win)
  return pane
end

--- Shrinks a dialog to the height of its text.
---@param pane codesearch.Pane
function M.fit_dialog(pane)
  local text_height = vim.api.nvim_win_text_height(pane.win, {}).all
  vim.api.nvim_win_set_height(pane.win, math.min(text_height, vim.api.nvim_win_get_height(pane.win)))
end

--- Sets the text in the border above a pane.
---@param pane codesearch.Pane
---@param text string
---@param highlight string
---@param position 'left'|'right'
function M.set_title(pane, text, highlight, position)
  local title = text == '' and '' or format_title(text, highlight)
  vim.api.nvim_win_set_config(pane.win, { title = title, title_pos = position })
end

--- Highlights one row, or none. 'cursorline' would override the highlights of the row's matches.
---@param pane codesearch.Pane
---@param row integer?
function M.highlight_row(pane, row)
  vim.api.nvim_buf_clear_namespace(pane.buf, selection_namespace, 0, -1)
  if row then
    local options = { end_row = row, hl_group = 'CodeSearchSelected', hl_eol = true, priority = 1 }
    vim.api.nvim_buf_set_extmark(pane.buf, selection_namespace, row - 1, 0, options)
  end
end

---@param panes table<any, codesearch.Pane>
function M.close_panes(panes)
  for _, pane in pairs(panes) do
    if vim.api.nvim_win_is_valid(pane.win) then
      vim.api.nvim_win_close(pane.win, true)
    end
  end
end

return M
