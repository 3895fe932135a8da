# All that Spinney needs of a cluster, within one namespace. Apply it with:
#
#   kubectl --namespace agents apply --filename rbac.yaml
#
# To give the role to a person and not to the service account:
#
#   kubectl --namespace agents create rolebinding spinney-ada --role spinney --user ada@example.com
#
# Whoever has it can reach every agent and Secret in the namespace, so give each person their own.
# Agents' pods never get this account, or any token.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: spinney
rules:
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, delete]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, patch, delete]
  # To say why a pod does not start.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  # Only for a host that sets egress.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, create, patch, delete]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: spinney
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: spinney
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: spinney
subjects:
  - kind: ServiceAccount
    name: spinney
