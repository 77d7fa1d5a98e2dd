-- Ends the connections of accounts that Lipari removed, keeps machines to their own domain, and stops a
-- server that nothing needs.
-- Prosody works in the data folder, so the server's own folder is "..".
module:set_global();

local lfs = require "lfs";
local jid = require "util.jid";
local st = require "util.stanza";
local connections = module:shared("/*/c2s/sessions");
local abandoned_after = 30;

local function entries(folder)
	local names = {};
	pcall(function ()
		for name in lfs.dir(folder) do
			if name:sub(1, 1) ~= "." then
				names[#names + 1] = name;
			end
		end
	end);
	return names;
end

-- Prosody's own list of a user's sessions lacks those that have logged in but bound no resource.
local function disconnect(username, host, spared)
	local doomed = {};
	local user = prosody.bare_sessions[username .. "@" .. host];
	for _, sessions in ipairs { connections, user and user.sessions or {} } do
		for _, session in pairs(sessions) do
			if session.username == username and session.host == host and session ~= spared then
				doomed[session] = true;
			end
		end
	end
	for session in pairs(doomed) do
		session:close { condition = "not-authorized", text = "The credential has ended" };
	end
end

module:hook("user-password-changed", function (event)
	local spared = event.resource and prosody.full_sessions[event.username .. "@" .. event.host .. "/" .. event.resource];
	disconnect(event.username, event.host, spared);
end);

-- A machine faces the public, so its account must not read a room or write to a person. It may still refuse them.
function module.add_host(module)
	if not module:get_option_boolean("lipari_confined", false) then
		return;
	end
	module:hook("pre-stanza", function (event)
		local stanza = event.stanza;
		local host = jid.host(stanza.attr.to);
		if host == nil or host == module.host or (stanza.name == "iq" and stanza.attr.type == "error") then
			return;
		end
		if stanza.attr.type ~= "error" and stanza.attr.type ~= "result" then
			event.origin.send(st.error_reply(stanza, "auth", "forbidden"));
		end
		return true;
	end);
end

module:add_timer(0, function ()
	for _, name in ipairs(entries("../evictions")) do
		local username, host = name:match("^(.+)@(.+)$");
		if username then
			disconnect(username, host);
		end
		os.remove("../evictions/" .. name);
	end
	return 0.2;
end);

-- Each process that holds the server touches a file every second, until it ends or is killed.
local last_touch, idle = nil, 0;
module:add_timer(1, function ()
	local touch = lfs.attributes("../holders.lock", "modification");
	idle = (touch ~= last_touch or #entries("../pins") > 0) and 0 or idle + 1;
	last_touch = touch;
	if touch and idle < abandoned_after then
		return 1;
	end
	prosody.main_thread:run(function ()
		prosody.shutdown("Nothing needs the server");
	end);
end);
