package explain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Costs is what the cluster's memory and cores cost: the [costs] table. Either price may be left at 0.
type Costs struct {
	GiBHour  float64 `toml:"gib_hour"`
	CoreHour float64 `toml:"core_hour"`
	Currency string  `toml:"currency"` // a code or a sign, such as "EUR" or "$"
}

// IsSet reports whether there is any price. Without one, nothing speaks of money.
func (c Costs) IsSet() bool { return c.GiBHour > 0 || c.CoreHour > 0 }

// Of returns the price of an amount.
func (c Costs) Of(amount Amount) float64 {
	return amount.GiBHours()*c.GiBHour + amount.CoreHours()*c.CoreHour
}

// Check reports what is wrong with the costs.
func (c Costs) Check() error {
	const (
		badPrice        = "costs.%s is %v; it must be the price of %s for an hour, from 0 to a billion, such as %s"
		longestCurrency = 12
	)
	if !isPrice(c.GiBHour) {
		return fmt.Errorf(badPrice, "gib_hour", c.GiBHour, "1 GiB", "0.005")
	}
	if !isPrice(c.CoreHour) {
		return fmt.Errorf(badPrice, "core_hour", c.CoreHour, "one core", "0.04")
	}
	tooLong := utf8.RuneCountInString(c.Currency) > longestCurrency
	if tooLong || strings.ContainsFunc(c.Currency, spoilsCurrency) {
		return fmt.Errorf(`costs.currency is %.20q; it must be a short code or sign without digits, such as "EUR" or "$"`,
			c.Currency)
	}
	return nil
}

// isPrice is false for TOML's nan and inf too.
func isPrice(price float64) bool {
	const highest = 1e9 // far above any real price, and low enough that no sum overflows
	return price >= 0 && price <= highest
}

// spoilsCurrency is true for a digit, which would read as part of the amount, and for what cannot be shown.
func spoilsCurrency(r rune) bool { return unicode.IsDigit(r) || !unicode.IsGraphic(r) }
