package notify

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// A toast needs a registered application, so these go under PowerShell's name.
const script = `$ErrorActionPreference = 'Stop'; ` +
	`$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; ` +
	`$content = $manager::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02); ` +
	`$lines = $content.GetElementsByTagName('text'); ` +
	`[void]$lines.Item(0).AppendChild($content.CreateTextNode($env:SPINNEY_TITLE)); ` +
	`[void]$lines.Item(1).AppendChild($content.CreateTextNode($env:SPINNEY_BODY)); ` +
	`$toast = [Windows.UI.Notifications.ToastNotification]::new($content); ` +
	`$toast.Tag = $env:SPINNEY_ID; ` +
	`$manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe').Show($toast)`

func platformSystem() System {
	return program{name: "powershell", args: []string{"-NoProfile", "-NonInteractive", "-Command", script}, prepare: func(cmd *exec.Cmd) {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	}}
}
