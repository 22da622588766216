// Runs every case in one process, so that they share the browsers and the server.
// To run some: tools/web/check.sh --test-name-pattern=puzzle

// The cases that mostly wait are first, so that the others can run meanwhile.
import "./cases/hosts.js";
import "./cases/order.js";
import "./cases/reach.js";
import "./cases/recovery.js";
import "./cases/site.js";
import "./cases/views.js";
import "./cases/words.js";
import { runCases } from "./support.js";

runCases();
