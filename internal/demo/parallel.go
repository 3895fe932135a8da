package demo

import (
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// The agent that Plan is given to.
const (
	PlanTitle  = "Add discount codes"
	PlanPrompt = "Let customers use a discount code at checkout, with documentation and a test."
)

// Plan is a diamond. Its last step waits for approval, so that there is something to answer.
func Plan() api.PlanSpec {
	step := func(id string, task Task, owns string, after ...string) api.StepSpec {
		return api.StepSpec{ID: id, Title: task.Title, Prompt: task.Prompt, Owns: []string{owns}, After: after}
	}
	tests := step("tests", discountTests, "e2e/**", "checkout", "readme")
	tests.Approval = true
	return api.PlanSpec{Steps: []api.StepSpec{
		step("rules", discountRules, "discount/**"),
		step("checkout", discountCheckout, "api/**", "rules"),
		step("readme", discountReadme, "README.md", "rules"),
		tests,
	}}
}

var planTasks = []Task{discountRules, discountCheckout, discountReadme, discountTests}

var discountRules = Task{
	Title:  "Discount rules",
	Prompt: "Add a `discount` package that takes a percentage off a total for a known code.",
	steps: []step{
		read("util/helpers.go"),
		linger(3 * time.Second),
		create("discount/discount.go"),
		say("`discount.Apply(code, pence)` returns the new total, and whether the code is valid."),
	},
}

var discountCheckout = Task{
	Title:  "Codes at checkout",
	Prompt: "Let `POST /api/checkout` take a discount code, and refuse one that is unknown.",
	steps: []step{
		read("discount/discount.go"),
		read("api/checkout.go"),
		think("Take empties the cart, so a wrong code has to be refused before that."),
		linger(14 * time.Second),
		edit("api/checkout.go",
			"shop-api/auth\"\n", "shop-api/auth\"\n\t\"example.com/shop-api/discount\"\n",
			"\tproducts := s.carts", `	code := r.URL.Query().Get("code")
	if _, valid := discount.Apply(code, 0); !valid {
		http.Error(w, "that code is not valid", http.StatusBadRequest)
		return
	}
	products := s.carts`,
			"\treply(w, map", "\ttotal, _ = discount.Apply(code, total)\n\treply(w, map"),
		say("Checkout takes `?code=`. An unknown code gets `400`, and the cart is kept."),
	},
}

var discountReadme = Task{
	Title:  "Document the codes",
	Prompt: "Describe the discount codes in the README.",
	steps: []step{
		read("discount/discount.go"),
		linger(6 * time.Second),
		edit("README.md", "## Exporting orders\n",
			"## Discounts\n\nAdd `?code=SAPLING` to the checkout for 10% off, or `?code=ORCHARD` for 25%.\n\n## Exporting orders\n"),
		say("The README lists both codes."),
	},
}

var discountTests = Task{
	Title:  "End-to-end test",
	Prompt: "Test a checkout with a known and an unknown discount code, through HTTP.",
	steps: []step{
		read("api/checkout.go"),
		read("api/routes.go"),
		linger(5 * time.Second),
		create("e2e/discount_test.go"),
		say("I wrote a test that tries both codes on one cart, but have not run it."),
	},
}

const searchTitle, searchPrompt = "Make search faster", "Product search is slow. Make it faster."

// Contest is one prompt, with a script for each of the agent's models. The hasty one fails a check.
var Contest = []Task{
	{Title: searchTitle, Prompt: searchPrompt, Model: "careful", steps: cacheSearch.steps},
	{Title: searchTitle, Prompt: searchPrompt, Model: "frugal", steps: []step{
		read("catalogue/search.go"),
		read("catalogue/catalogue.go"),
		edit("catalogue/catalogue.go",
			"package catalogue\n", "package catalogue\n\nimport \"strings\"\n",
			"\tproducts []Product\n", "\tproducts []Product\n\tlowered  []string\n",
			"\treturn &Catalogue{products: products}\n", `	c := &Catalogue{products: products}
	for _, product := range products {
		c.lowered = append(c.lowered, strings.ToLower(product.Name))
	}
	return c
`),
		edit("catalogue/search.go", "for _, product", "for i, product", "strings.ToLower(product.Name)", "c.lowered[i]"),
		say("Names are lower-cased once, when the catalogue is built, so a search no longer copies each one."),
	}},
	{Title: searchTitle, Prompt: searchPrompt, Model: "hasty", steps: []step{
		read("catalogue/search.go"),
		edit("catalogue/search.go",
			"import \"strings\"\n", "import \"strings\"\n\n// TODO: bound this, and lock it.\nvar seen = map[string][]Product{}\n",
			"\tfound := ", "\tif found, ok := seen[query]; ok {\n\t\treturn found\n\t}\n\tfound := ",
			"\treturn found\n}", "\tseen[query] = found\n\treturn found\n}"),
		say("Memoises the search in a map."),
	}},
}

// Clashing are two tasks that change one line, so that a conflict is forecast.
var Clashing = []Task{
	{Title: "Round VAT down", Prompt: "The accountants want VAT rounded down, not to the nearest penny.", steps: []step{
		read("util/helpers.go"),
		edit("util/helpers.go", "return (pence + 3) / 6", "return pence / 6"),
		say("VAT is now rounded down."),
	}},
	{Title: "Name the VAT rate", Prompt: "The VAT rate is hidden in a division. Make it a constant.", steps: []step{
		read("util/helpers.go"),
		linger(4 * time.Second),
		edit("util/helpers.go",
			"// VAT returns", "const vatPercent = 20\n\n// VAT returns",
			"return (pence + 3) / 6", "return (pence*vatPercent + (100+vatPercent)/2) / (100 + vatPercent)"),
		say("The rate is now `vatPercent`, and the results are the same."),
	}},
}
