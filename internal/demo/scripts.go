package demo

import (
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

var rateLimit = Task{
	Title:       "Rate limit checkout",
	Prompt:      "Add rate limiting to `POST /api/checkout`. Back end only, no UI changes.",
	Permissions: api.PermissionsEdits,
	steps: []step{
		search("/api/checkout"),
		read("api/routes.go"),
		read("api/checkout.go"),
		read("api/handlers.go"),
		search("StatusTooManyRequests"),
		read("auth/auth.go"),
		read("cart/cart.go"),
		read("main.go"),
		say("The router has no limiter yet. I'll add a token bucket for each account and wrap only the checkout route, " +
			"so browsing is unaffected."),
		create("limit/bucket.go"),
		edit("api/routes.go",
			"\t\"strings\"\n", "\t\"strings\"\n\t\"time\"\n",
			"shop-api/catalogue\"\n", "shop-api/catalogue\"\n\t\"example.com/shop-api/limit\"\n",
			"NewServeMux()\n", "NewServeMux()\n\tperAccount := limit.New(10, time.Minute, accountID)\n",
			` s.auth(s.checkout))
	return mux
}
`, `
		s.auth(perAccount.Wrap(s.checkout)))
	return mux
}

func accountID(r *http.Request) string {
	return auth.From(r.Context()).AccountID
}
`),
		create("limit/bucket_test.go"),
		say("Checkout now allows **10 requests a minute** for each account, and answers `429` with `Retry-After` beyond that.\n\n" +
			"- The limiter runs after sign-in, so one account cannot use up another's share.\n" +
			"- I wrote tests for bursts and refill, but have not run them.\n\n" +
			"The sample starts with an uncommitted edit of yours in `api/routes.go`. **Apply** merges this change around it."),
	},
}

var cacheSearch = Task{
	Title:       "Cache product search",
	Prompt:      "Product search scans the whole catalogue on every request. Cache the results.",
	Permissions: api.PermissionsEdits,
	steps: []step{
		read("catalogue/search.go"),
		read("catalogue/catalogue.go"),
		search(".Search("),
		think("Products never change after New, so a result cannot go stale. Queries come from anyone, though, so the cache needs a bound."),
		say("The catalogue is fixed once it is built, so nothing needs to expire. I'll cache by the lower-cased query and cap the size."),
		create("catalogue/cache.go"),
		edit("catalogue/catalogue.go", "\tproducts []Product\n", "\tproducts []Product\n\tsearches cache\n"),
		edit("catalogue/search.go", "\tquery = strings.ToLower(query)\n", `	return c.searches.get(strings.ToLower(query), c.scan)
}

func (c *Catalogue) scan(query string) []Product {
`),
		say("A repeated search no longer scans the catalogue.\n\n" +
			"| Request | Before | Now |\n|---|---|---|\n" +
			"| `?q=oak` | scans | scans, and is remembered |\n" +
			"| `?q=Oak` after that | scans | comes from the cache |\n" +
			"| the 1,001st distinct query | scans | empties the cache, then scans |\n\n" +
			"Callers share the returned slice, so they must not change it. I have not measured the gain."),
	},
}

var renameUtil = Task{
	Title:       "Rename util to money",
	Prompt:      "The `util` package only deals with money. Rename it and update its callers.",
	Permissions: api.PermissionsEdits,
	steps: []step{
		read("util/helpers.go"),
		search("util."),
		say("Only `api/checkout.go` uses it. I'll move the file, then change that caller."),
		rename{"util/helpers.go", "money/money.go"},
		edit("money/money.go", "package util\n", "// Package money works with amounts in pence.\npackage money\n"),
		edit("api/checkout.go",
			"shop-api/util", "shop-api/money",
			"util.Format(total)", "money.Format(total)",
			"util.Format(util.VAT(total))", "money.Format(money.VAT(total))"),
		search("util."),
		say("`util` is now `money`, with the same functions:\n\n```go\nmoney.Format(money.VAT(total))\n```"),
	},
}

var removeExport = Task{
	Title:       "Remove the export script",
	Prompt:      "The warehouse share is gone. Remove the order export script and anything that mentions it.",
	Permissions: api.PermissionsEdits,
	steps: []step{
		read("scripts/export-orders.sh"),
		search("export-orders"),
		say("Nothing calls the script, and only the README mentions it. I'll remove it with git."),
		gitRemove("scripts/export-orders.sh"),
		edit("README.md", `into an order |

## Exporting orders

`+"`scripts/export-orders.sh`"+` copies the day's orders to the old warehouse share.

## Licence`, `into an order |

## Licence`),
		say("The script is gone, and so is its section of the README."),
	},
}

var tokenPlan = []string{
	"Find where sessions are made and checked",
	"Sign and verify tokens",
	"Switch sessions to signed tokens",
	"Write tests for altered and expired tokens",
}

var signTokens = Task{
	Title:       "Move auth to signed tokens",
	Prompt:      "Every deploy signs everyone out, because sessions live in memory. Move to signed tokens that expire after a day.",
	Permissions: api.PermissionsEdits,
	steps: []step{
		plan{tokenPlan, 0},
		read("auth/sessions.go"),
		linger(6 * time.Second),
		search("sessions."),
		read("main.go"),
		think("Callers only use Open and Check. If both keep their signatures, the api package need not change at all."),
		linger(12 * time.Second),
		plan{tokenPlan, 1},
		say("A token can carry its own account and expiry, signed with HMAC-SHA256. The server then has nothing to remember."),
		linger(15 * time.Second),
		create("auth/token.go"),
		linger(15 * time.Second),
		plan{tokenPlan, 2},
		think("The key has to outlive the process, or a deploy still signs everyone out. It belongs in the environment."),
		linger(15 * time.Second),
		edit("auth/sessions.go", `import (
	"crypto/rand"
	"encoding/hex"
	"sync"
)
`, `import "time"

const lifetime = 24 * time.Hour
`,
			"byToken sync.Map", "Key []byte",
			`	random := make([]byte, 16)
	rand.Read(random)
	token := hex.EncodeToString(random)
	s.byToken.Store(token, Session{AccountID: account})
	return token
`, "\treturn sign(s.Key, account, time.Now().Add(lifetime))\n",
			`	found, _ := s.byToken.Load(token)
	session, ok := found.(Session)
	return session, ok
`, `	account, ok := verify(s.Key, token, time.Now())
	return Session{AccountID: account}, ok
`),
		linger(15 * time.Second),
		edit("main.go",
			"\t\"net/http\"\n", "\t\"net/http\"\n\t\"os\"\n",
			"\tsessions := &auth.Sessions{}\n", `	key := os.Getenv("SESSION_KEY")
	if len(key) < 32 {
		log.Fatal("set SESSION_KEY to at least 32 characters")
	}
	sessions := &auth.Sessions{Key: []byte(key)}
`),
		linger(10 * time.Second),
		edit("README.md", "    go run .\n", "    SESSION_KEY=$(openssl rand -hex 32) go run .\n"),
		plan{tokenPlan, 3},
		linger(20 * time.Second),
		create("auth/token_test.go"),
		plan{tokenPlan, 4},
		say("Sessions now survive a deploy, and expire after a day.\n\n" +
			"1. Set `SESSION_KEY` before you deploy. The server refuses to start without it.\n" +
			"2. A single token can no longer be revoked. Changing the key signs everyone out.\n\n" +
			"I wrote tests for altered and expired tokens, but have not run them."),
	},
}
