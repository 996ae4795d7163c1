package secret

import "testing"

func TestAWordThatSomethingIsStoredUnderIsNoSecret(t *testing.T) {
	for variable, secret := range map[string]bool{
		"STORAGE_KEY=uploads":     false,
		"sessionKey=session":      false,
		"STORAGE_KEY=h7Kq2mZx9":   true,
		"DEPLOY_KEY=topsecret":    true,
		"API_KEY=swordfish":       true,
		"DB_PASSWORD=swordfish":   true,
		"STRIPE_KEY=abcdefghijkl": true,
	} {
		if got := len(InEnvironment([]string{variable})) > 0; got != secret {
			t.Errorf("%s is taken for a secret: %t, want %t", variable, got, secret)
		}
	}
}
