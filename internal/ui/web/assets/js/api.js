// The page's requests to pawl.

const pageQuery = new URLSearchParams(location.search);
const reconnectMillis = 1000;

// chosenRun is the run that the address names, if any.
export const chosenRun = pageQuery.get("run") ?? "";

export const addressOf = (path, query) => `${path}?${new URLSearchParams({ token: pageQuery.get("token"), ...query })}`;

// request gives the JSON that pawl answers, or throws its message. With a body it is a POST.
export async function request(name, query, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(addressOf(`/api/${name}`, query), options).catch(() => {
    throw new Error("pawl is not serving this page; `pawl web` serves it again.");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

// listen calls a listener for each kind of event, and lost each time that pawl cannot be reached. It never gives up.
export function listen(listeners, lost) {
  const source = new EventSource(addressOf("/api/events", { run: chosenRun }));
  for (const [type, listener] of Object.entries(listeners)) source.addEventListener(type, (event) => listener(JSON.parse(event.data)));
  source.onerror = () => {
    lost({ refused: source.readyState === EventSource.CLOSED });
    source.close();
    setTimeout(listen, reconnectMillis, listeners, lost);
  };
}
