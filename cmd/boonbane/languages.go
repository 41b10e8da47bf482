package main

import (
	"fmt"
	"os"

	"github.com/boonbane/boonbane/locale"
)

type languagesCommand struct {
	Translations string `env:"BOONBANE_TRANSLATIONS" placeholder:"FOLDER" help:"Check the files in this folder, as the server would."`
	Print        string `placeholder:"TAG" help:"Print a built-in language's file instead, such as en, to translate or correct."`
}

// Run lists the languages that a server would offer, each with the messages that it lacks.
func (c *languagesCommand) Run() (err error) {
	if c.Print != "" {
		file, err := locale.Files.ReadFile("messages/" + c.Print + ".toml")
		if err != nil {
			return fmt.Errorf("there is no built-in language %q; `boonbane languages` lists them", c.Print)
		}
		_, err = os.Stdout.Write(file)
		return err
	}
	languages := locale.BuiltIn()
	if c.Translations != "" {
		if languages, err = locale.Load(os.DirFS(c.Translations)); err != nil {
			return fmt.Errorf("in %s: %w", c.Translations, err)
		}
	}
	for _, language := range languages.Languages() {
		all, missing := len(language.IDs()), language.Missing()
		fmt.Printf("%s (%s) has %d of %d messages.\n", language.Tag(), language.Name(), all-len(missing), all)
		for _, id := range missing {
			fmt.Println("  lacks", id)
		}
	}
	return nil
}
