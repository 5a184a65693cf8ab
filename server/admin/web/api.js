// Calls to the server's API, and the token that they carry.

const READ_LIMIT_MS = 3000;
const ORDER_LIMIT_MS = 15000;
const LOAD_LIMIT_MS = 300000;

/** One for each path, since a proxy may serve several servers from one origin. */
const TOKEN_KEY = `token ${location.pathname}`;

/** The token lasts as long as the tab. It is no cookie, so other sites cannot make use of it. */
export const storedToken = () => sessionStorage.getItem(TOKEN_KEY) || "";
export const storeToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

/** `status` is HTTP's, or 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function timeLimit(path, body) {
  if (["level", "reload"].includes(path)) return LOAD_LIMIT_MS;
  return body || path === "map" ? ORDER_LIMIT_MS : READ_LIMIT_MS;
}

/** Posts `body` if there is one. Gives the answer, or throws ApiError. */
export async function callApi(token, path, body) {
  if (/\p{Cc}/u.test(token)) throw new ApiError(401, "not a token");
  // A header takes bytes, not characters.
  const bytes = Array.from(new TextEncoder().encode(token), (byte) => String.fromCharCode(byte));
  let response, answer;
  try {
    response = await fetch(`api/${path}`, {
      method: body ? "POST" : "GET",
      headers: {
        Authorization: `Bearer ${bytes.join("")}`,
        "Content-Type": "application/json",
        "X-Requested-With": "pileup",
      },
      body: JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(timeLimit(path, body)),
    });
    answer = await response.json();
  } catch (error) {
    const doubt = body ? " It may yet carry the order out." : "";
    throw new ApiError(0, `The server does not answer.${doubt}`);
  }
  if (!response.ok) throw new ApiError(response.status, answer.error);
  return answer;
}
