// Requests to the Python half of a widget. None is lost, whether the kernel is busy or the connection drops.

const PATIENCE_MS = 3000;
const WAITING = "Waiting for the notebook: a cell is still running, or the connection is lost. " +
  "This carries on by itself. If the notebook was restarted, run this cell again.";

const token = () => Math.random().toString(36).slice(2);

class Channel {
  constructor(model, onWaiting) {
    Object.assign(this, { model, onWaiting, pending: new Map(), closed: false });
    this.listener = (answer) => this.pending.get(answer.id)?.(answer);
    model.on("msg:custom", this.listener);
  }

  close() {
    this.closed = true;
    this.model.off("msg:custom", this.listener);
    for (const settle of this.pending.values()) settle({ problem: "Stopped." });
  }

  // Messages keep their order. So if a later ping is answered first, the request was lost and is sent again;
  // and a kernel that is merely busy collects pings, not copies of the data.
  async ask(request) {
    let answer;
    while (!answer) {
      const sent = this.send(request);
      answer = await Promise.race([sent, this.pause()]);
      if (!answer) answer = await Promise.race([sent, this.pingUntilAnswered()]);
    }
    this.onWaiting(false);
    if (answer.problem) throw new Error(answer.problem);
    return answer;
  }

  pingUntilAnswered() {
    this.onWaiting(true);
    this.pinging ??= (async () => {
      while (!(await Promise.race([this.send({ ask: "ping" }), this.pause()])));
      this.pinging = undefined;
    })();
    return this.pinging;
  }

  send(request) {
    if (this.closed) return Promise.resolve({ problem: "Stopped." });
    const id = token();
    return new Promise((resolve) => {
      this.pending.set(id, (answer) => {
        this.pending.delete(id);
        resolve(answer);
      });
      try {
        this.model.send({ ...request, id });
      } catch {
        // Jupyter throws while it is disconnected. The request counts as lost.
      }
    });
  }

  pause() {
    return new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  }
}

function inWords(bytes) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(2)} GB`;
}
