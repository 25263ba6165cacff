// Calls to the server. Addresses are relative, so that the page works under any path that a proxy gives it.

const dialog = document.querySelector("dialog");

export const local = (address) => address.replace(/^\//, "");

function send(method, address, body, { onUpload, signal }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    // fetch cannot report an upload's progress.
    const request = new XMLHttpRequest(), isJson = body && !(body instanceof FormData);
    request.open(method, local(address));
    request.responseType = "json";
    if (sessionStorage.token) request.setRequestHeader("Authorization", `Bearer ${sessionStorage.token}`);
    if (isJson) request.setRequestHeader("Content-Type", "application/json");
    request.upload.onprogress = (event) => onUpload?.(event.loaded / event.total);
    request.onload = () => resolve(request);
    request.onerror = request.onabort = () => reject(new Error("The server did not answer. Is it still running?"));
    signal?.addEventListener("abort", () => request.abort());
    request.send(isJson ? JSON.stringify(body) : body);
  });
}

export async function askForToken() {
  dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue) sessionStorage.token = dialog.querySelector("input").value.trim();
  return Boolean(dialog.returnValue);
}

export async function call(method, address, body, options = {}) {
  const { status, response } = await send(method, address, body, options);
  if (status === 401) {
    if (sessionStorage.token) dialog.querySelector("h2").textContent = "That is not the token.";
    if (await askForToken()) return call(method, address, body, options);
    throw new Error("This server needs its token. Ask whoever started it.");
  }
  if (status >= 400) throw new Error(response?.error ?? `The server answered with status ${status}.`);
  return response;
}
