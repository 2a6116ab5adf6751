// Bundled in place of cli-cursor, with which the spinner would hide the cursor. That package shows it again from
// signal handlers that end the process, and would cut short a command that is tidying up after Ctrl-C.
export default { hide() {}, show() {} };
