// Package scriptedagent is an ACP agent for tests. It calls no model: each line of a prompt is a
// step, and a prompt with any other line is echoed whole, after "You said: ". If its last paragraph
// is all steps, as when Spinney has put a briefing or the conversation's record first, those then run.
//
// An argument may be a Go string in double quotes. The last one takes the rest of the line.
// Paths count from the session's folder.
//
//	say TEXT            a message of its own
//	think TEXT          a thought
//	chunks N            one message of N chunks: "1 ", "2 ", ...
//	huge N              one message of one chunk of N bytes
//	plan A|B|C          a to-do list: A is completed, B in progress, the rest pending
//	read PATH           a tool call that does not ask
//	write PATH TEXT     these four ask first, and say "Denied." and go on if refused;
//	delete PATH           write makes folders, and ends TEXT with a newline
//	rename OLD NEW
//	run COMMAND           with sh -c
//	huge-write PATH N   write, with N bytes
//	huge-output N       a tool call that does not ask, with N bytes of output
//	busy [PATH]         a tool call that does not ask, and runs until the file exists or the turn is cancelled
//	mcp SERVER TOOL     a call to an MCP server's tool, which asks first
//	call TOOL [JSON]    really call one of Spinney's own tools, and say "TOOL answered: TEXT" or "TOOL failed: TEXT"
//	token PATH          write the token for those tools to PATH
//	question Q|A|B      ask Q, with options and a box for words; say "You answered: A" or "Skipped."
//	question-many Q|A|B   the same, with several to choose: "You answered: A, B"
//	propose MARKDOWN    ask to leave plan mode; say "Plan accepted." or "Plan rejected."
//	once STEP           run a step only the first time in this folder, as in "once crash"
//	later STEP          run a step first in the session's next prompt; each "later" takes one more prompt
//	also STEP           run a step beside those that follow; the turn waits for it
//	wait [PATH]         until the file exists, or the turn is cancelled
//	ignore-cancel       for the rest of the turn
//	spawn PATH          leave a child running in a session of its own, and write its PID to PATH
//	pid PATH            write the agent's own PID to PATH
//	cost USD            add to the session's cost, and 100 tokens in and 10 out to the turn's
//	tokens IN OUT       add to the turn's tokens, with no cost; both steps report at once
//	context USED SIZE   report how full the context is; a drop by half counts as a compaction
//	compact             report a compaction
//	images              say "Images: " and those received, each as "image/png of 8 bytes", joined by " | "
//	servers             say "Servers: " and the MCP servers received but Spinney's own, each as NAME=COMMAND or NAME=URL
//	forked              say "Forked: true" or "Forked: false"
//	recall              say "I remember: " and the session's earlier prompts, joined by " | "
//	model, mode, cwd    say the model, the mode, the session's folder
//	folders             say the session's folder and its additional ones, joined by " | "
//	briefing            say "I was told: " and whatever came with the prompt's steps
//	env NAME            say NAME=VALUE
//	end REASON          end the turn with an ACP stop reason, such as max_tokens
//	fail TEXT           end the turn with an error
//	limit [SECONDS]     end the turn at a usage limit, which lifts in so many seconds
//	outage              end the turn because the provider is down
//	logged-out          end the turn with ACP's authentication error
//	crash               print "scripted crash" to stderr and exit with status 3
//	noise TEXT          print a line that is not ACP to stdout
//	update JSON         send a session update as it is
//	request METHOD [JSON]   call the client, and say its result or error
//
// A steering message is taken after the step that is running, which should be busy or run, as Spinney holds it until
// a tool call, or during a wait that follows. The agent says "Steered with: TEXT", and plays TEXT if it is all steps.
//
// Its models are "small", the default, and "large". Its flags:
//
//	-banner          print noise before the first answer
//	-silent          never answer
//	-exit            print "scripted exit" to stderr and exit at once with status 2
//	-logged-out      refuse to open a session
//	-no-resume       do not offer session/load
//	-no-steer        do not offer steering
//	-no-fork         do not offer session/fork
//	-no-images       do not take images
//	-no-http         do not take MCP servers by URL
//	-one-folder      do not offer additionalDirectories
//	-legacy-models   list models in the old field, and take session/set_model
//	-modes A,B       offer these modes, starting in A; in one named "yolo" it never asks; try default,plan,ask
//	-commands A,B    offer these slash commands as a session opens
//	-padding N       add N bytes to the answer to each prompt
//	-state DIR       keep sessions here, not in the temp folder
//
// Build ./cmd for a program, or call RunIfAsked from TestMain and start Command.
package scriptedagent
