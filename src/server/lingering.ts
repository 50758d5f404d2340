/**
 * The staged close of RFC 9112, section 9.6, for answers that come before the request's body has ended.
 *
 * Closing a socket with unread bytes resets it, and a client that reads only after it has sent everything then sees a
 * broken pipe in place of the answer. So we close our side alone, and discard the rest of the body, within limits.
 */
import type { Buffer } from "node:buffer";
import type { IncomingMessage, Server } from "node:http";
import { Socket } from "node:net";
import { LIMITS } from "./limits.js";

function discardRest(request: IncomingMessage, milliseconds: number): void {
  const { socket } = request;
  const timer = setTimeout(() => socket.destroy(), milliseconds).unref();
  const stopTimer = (): void => clearTimeout(timer);
  socket.once("close", stopTimer);
  // Node calls this after the last answer on a connection.
  socket.destroySoon = () => void socket.end();
  request.once("end", () => {
    stopTimer();
    socket.off("close", stopTimer).destroySoon = Socket.prototype.destroySoon;
    if (socket.writableEnded) socket.destroySoon();
  });
  let bytes = 0;
  request.on("data", ({ length }: Buffer) => (bytes += length) > LIMITS.discardedBytes && socket.destroy());
  // Node drops a body unseen, and so uncounted, unless somebody has begun to read it.
  request.resume().read();
}

export function lingerAfterEarlyAnswers(server: Server, milliseconds: number = LIMITS.discardMs): void {
  server.prependListener("request", (request, response) =>
    response.prependOnceListener("finish", () => request.complete || discardRest(request, milliseconds)),
  );
}
